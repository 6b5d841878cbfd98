import java.util.*;

class Cart implements Iterable<String>, AutoCloseable, Comparable<Cart> {
    public Iterator<String> iterator() { return null; }
    public void close() {}
    public void close(boolean quietly) {}
    public String toString() { return ""; }
    public int hashCode() { return 1; }
    public int compareTo(Cart other) { return 0; }
}

class GiftCart extends Cart {
    public void close() {}
}

class Courier extends Thread {
    public void run() {}
    public String toString() { return ""; }
}

class Shop {
    void serve(Cart cart, List<Cart> carts, Map<Cart, Courier> couriers) {
        for (String item : cart) {}
        try (Cart opened = new Cart()) {}
        try (cart) {}
        String label = "cart " + cart;
        System.out.println(cart);
        Collections.sort(carts);
        couriers.get(cart);
        carts.add(cart);
        new Courier().start();
    }
}
