package mill;

interface Wheel<T> {
    void turn(T load);

    default void stop() {}

    class Axle {
        public void turn(Sack load) {}
    }

    class Geared extends Axle implements Wheel<Sack> {
        public void stop() {
            Wheel.super.stop();
        }
    }

    enum Speed {
        SLOW(1),
        FAST("gale") {
            int turns() {
                return 9;
            }
        };

        Speed(int rate) {}

        Speed(String wind) {}

        int turns() {
            return 1;
        }
    }

    record Order(
            Sack sack,
            int count) {
        public Order {
        }

        Order(Sack sack) {
            this(sack, 1);
        }
    }
}
