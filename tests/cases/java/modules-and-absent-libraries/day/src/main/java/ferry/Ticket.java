package ferry;

public class Ticket {
    public void punch() {}

    public static Ticket[] book(Ticket one) {
        return null;
    }

    public static Ticket[] book(Ticket[] many) {
        return many;
    }
}
