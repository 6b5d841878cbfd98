int ground;
static int spare;
