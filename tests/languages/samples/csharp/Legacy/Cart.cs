namespace Shop.Legacy
{
    public enum State { Open, Paid }

    public class Cart
    {
        public void Add(object item) { }
        public decimal Total() { return 1; }
    }
}
