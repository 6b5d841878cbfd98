package mill;

public class Flour {
    public String label() {
        return "flour";
    }
}
