CPPFLAGS = -Iinclude -DSTIFFNESS=3 -MMD -MP
OBJECTS = src/main.o lib/physics.o

prog: $(OBJECTS)
	$(CC) $(LDFLAGS) $^ -o $@

-include $(OBJECTS:.o=.d)
