// A window is a position and the `width` others around it. At either end of the curve it slides inwards, and
// so keeps its width.

#define WINDOW_START(type, position, width, valid) \
    max(min((type)(position) - (int)(width) / 2, (type)((int)(valid) - 1 - (int)(width))), (type)0)
