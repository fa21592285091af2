// A recursive ray tracer: shiny spheres, shadows, and a count of the rays cast.
// small: 31
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    float x, y, z;
} Vec3;

typedef struct {
    Vec3 origin, direction;
} Ray;

typedef struct Sphere {
    Vec3 centre, colour;
    float radius, shine;
    struct Sphere *next;
} Sphere;

static Sphere *scene;
static long rays_cast;

static Vec3 add(Vec3 a, Vec3 b)
{
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static Vec3 scale(Vec3 a, float s)
{
    return (Vec3){a.x * s, a.y * s, a.z * s};
}

static Vec3 sub(Vec3 a, Vec3 b)
{
    return add(a, scale(b, -1));
}

static float dot(Vec3 a, Vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static Vec3 unit(Vec3 a)
{
    return scale(a, 1 / sqrtf(dot(a, a)));
}

static const Sphere *first_hit(Ray ray, float *distance)
{
    const Sphere *hit = NULL;
    *distance = INFINITY;
    for (const Sphere *s = scene; s; s = s->next) {
        Vec3 to = sub(s->centre, ray.origin);
        float b = dot(to, ray.direction), disc = b * b - dot(to, to) + s->radius * s->radius;
        if (disc < 0)
            continue;
        float t = b - sqrtf(disc);
        if (t > 1e-2f && t < *distance) {
            *distance = t;
            hit = s;
        }
    }
    return hit;
}

static Vec3 trace(Ray ray, int depth, long *count)
{
    float t;
    const Sphere *s = first_hit(ray, &t);
    ++*count;
    if (!s)
        return (Vec3){0.4f, 0.5f, 0.7f + 0.3f * ray.direction.y};
    Vec3 point = add(ray.origin, scale(ray.direction, t)), normal = unit(sub(point, s->centre));
    Ray to_sun = {point, unit((Vec3){1, 2, -1})};
    float light = first_hit(to_sun, &t) ? 0 : fmaxf(0, dot(normal, to_sun.direction));
    Vec3 colour = scale(s->colour, 0.1f + 0.9f * light);
    if (depth == 0)
        return colour;
    Ray bounce = {point, sub(ray.direction, scale(normal, 2 * dot(ray.direction, normal)))};
    return add(scale(colour, 1 - s->shine), scale(trace(bounce, depth - 1, count), s->shine));
}

static unsigned char to_byte(float v)
{
    return v >= 1 ? 255 : v <= 0 ? 0 : (unsigned char)(255 * powf(v, 1 / 2.2f));
}

static void add_sphere(Vec3 centre, float radius, Vec3 colour, float shine)
{
    Sphere *s = malloc(sizeof *s);
    *s = (Sphere){centre, colour, radius, shine, scene};
    scene = s;
}

int main(int argc, char **argv)
{
    int height = argc > 1 ? atoi(argv[1]) : 1400, width = height * 3 / 2;
    unsigned char *image = malloc((size_t)3 * width * height);

    add_sphere((Vec3){0, -101, 8}, 100, (Vec3){0.6f, 0.6f, 0.5f}, 0.2f);
    for (int i = 0; i < 80; i++)
        add_sphere((Vec3){i % 10 - 4.5f, -0.6f + 0.3f * (i % 3), 4 + i / 10}, 0.4f,
                   (Vec3){i % 2, i % 5 / 4.0f, i % 7 / 6.0f}, 0.1f * (i % 8));

    // omp: parallel for reduction(+:rays_cast) schedule(dynamic)
    for (int y = 0; y < height; y++) {
        unsigned char *pixel = image + (size_t)3 * width * y;
        for (int x = 0; x < width; x++) {
            Vec3 through = {(x - width / 2.0f) / height, (height / 3.0f - y) / height, 1};
            Vec3 colour = trace((Ray){{0, 1, 0}, unit(through)}, 5, &rays_cast);
            *pixel++ = to_byte(colour.x);
            *pixel++ = to_byte(colour.y);
            *pixel++ = to_byte(colour.z);
        }
    }

    unsigned hash = 5381;
    for (long i = 0; i < 3L * width * height; i++)
        hash = hash * 33 + image[i];
    printf("%ld rays, image hash %08x\n", rays_cast, hash);
    return 0;
}
