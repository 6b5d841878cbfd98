#include <cmath>

struct Gauge {
    Gauge(int) {}
    Gauge(double) {}
    Gauge(long) {}
};

void run() {
    Gauge first(std::sqrt(2.0));
    delete new Gauge(std::lround(2.0));
    Gauge last = Gauge(std::sqrt(3.0));
}
