// A window is a position and the `width` others around it. At either end of the curve it slides inwards, and
// so keeps its width.

#define WINDOW_START(position, width, valid) max(min((position) - (int)(width) / 2, (int)(valid) - 1 - (int)(width)), 0)
