package yard;

import static yard.Base.LIMIT;

class Pen extends Base {
    int count, other = count;

    static class Tally {
        int count;
        boolean full() { return count > LIMIT; }
    }

    void fill(Tally tally, Gate gate, Spot spot, int other) {
        size = other;
        tally.count += 1;
        this.count++;
        switch (gate) {
            case OPEN -> count = spot.row();
            default -> {}
        }
        new Runnable() {
            int size;
            public void run() { size = count; }
        }.run();
    }
}
