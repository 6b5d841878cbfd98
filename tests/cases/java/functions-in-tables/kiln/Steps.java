package kiln;

class Steps {
    static void dry() {}
    static void fire() {}
    static void glaze() {}
    static void idle() {}
    static void stack(String pot) {}
    public void onHeat() {}
    public void open() {}

    static class Sweep implements Runnable {
        public void run() {}
    }
}
