#include "cart.h"

inline int due(Cart *cart) { return cart->price(2); }
