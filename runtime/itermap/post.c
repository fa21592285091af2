/* With many sites, rank 0 would spend its time on sending. So they form about as many districts as
 * each has members, and the first of a district gets all of its orders and passes them on. */
#include "itermap/post.h"

#include "itermap/link.h"

enum { POST_ALIGNMENT = 16 };
#ifndef PARCC_POST_MOST_DIRECT
#define PARCC_POST_MOST_DIRECT 16 /* sites */
#endif

/* Precedes each order in a district's bundle. */
struct post_label {
    long site, size;
};

static struct {
    struct parcc_buffer bundles;
    long label; /* where the last one is */
    int site;   /* that it names, or 0 once it is sent */
} post_bag;

static int post_first_of_district(int site)
{
    static int members;
    while (!members ||
           (parcc_link_sites() > PARCC_POST_MOST_DIRECT && members * members < parcc_link_sites()))
        members++;
    return site - (site - 1) % members;
}

static struct post_label *post_label_at(long at)
{
    return (struct post_label *)(post_bag.bundles.start + at);
}

PARCC_SHARED void parcc_post_add(int site, const void *bytes, long size)
{
    static const char padding[POST_ALIGNMENT];
    if (!post_bag.site)
        PARCC_BUFFER_CLEAR(post_bag.bundles);
    if (post_bag.site != site) {
        post_bag.site = site;
        post_bag.label = PARCC_BUFFER_SIZE(post_bag.bundles);
        parcc_buffer_add(&post_bag.bundles, &(struct post_label){site, 0},
                         sizeof(struct post_label));
    }
    parcc_buffer_add(&post_bag.bundles, bytes, size);
    parcc_buffer_add(&post_bag.bundles, padding, -size & (POST_ALIGNMENT - 1));
    post_label_at(post_bag.label)->size = PARCC_BUFFER_SIZE(post_bag.bundles) - post_bag.label;
}

PARCC_SHARED long parcc_post_send(void)
{
    long first, at = 0, passed_on = 0,
                end = post_bag.site ? PARCC_BUFFER_SIZE(post_bag.bundles) : 0;
    while ((first = at) < end) {
        int site = post_first_of_district((int)post_label_at(at)->site);
        for (; at < end && post_first_of_district((int)post_label_at(at)->site) == site;
             at += post_label_at(at)->size)
            passed_on += post_label_at(at)->site == site ? 0 : post_label_at(at)->size;
        parcc_link_send(site, post_label_at(first), at - first);
    }
    post_bag.site = 0;
    return end + passed_on;
}

PARCC_SHARED struct parcc_letter parcc_post_receive(void)
{
    struct parcc_letter own = {NULL, NULL};
    int self = parcc_link_self(), first = post_first_of_district(self);
    while (!own.at) {
        long at;
        parcc_link_wait();
        PARCC_BUFFER_CLEAR(post_bag.bundles);
        parcc_link_receive(first == self ? 0 : first, &post_bag.bundles);
        for (at = 0; at < PARCC_BUFFER_SIZE(post_bag.bundles); at += post_label_at(at)->size) {
            const struct post_label *label = post_label_at(at);
            if (label->site == self)
                own = (struct parcc_letter){(const char *)(label + 1),
                                            (const char *)label + label->size};
            else
                parcc_link_send((int)label->site, label, label->size);
        }
    }
    return own;
}

PARCC_SHARED const void *parcc_post_read(struct parcc_letter *letter, long size)
{
    const char *part = letter->at;
    letter->at += parcc_round_up(size, POST_ALIGNMENT);
    return part;
}
