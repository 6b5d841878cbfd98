package mill;

public class Sack {
    public Sack() {
        this(1);
    }

    public Sack(int weight) {
        this("rye" + weight);
    }

    protected Sack(String grain) {}

    Sack(Object... contents) {}

    public Flour grind() {
        return new Flour();
    }

    public String label() {
        return "sack";
    }

    static class Heavy extends Sack {
        Heavy(char mark) {
            super(mark);
        }

        Heavy(long weight) {
            super(weight);
        }

        Heavy() {}

        @Override
        public String label() {
            return super.label();
        }

        public String label(int copies) {
            return "";
        }

        @Override
        public String toString() {
            return "";
        }
    }
}
