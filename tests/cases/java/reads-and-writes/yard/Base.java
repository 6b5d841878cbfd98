package yard;

public class Base {
    public static final int LIMIT = 3;
    public int size() { return 0; }
    protected int size;
    public enum Gate { OPEN, SHUT }
    public enum Door { OPEN }
    public record Spot(int row) {}
}
