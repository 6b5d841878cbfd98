import "./Cart.sol"; // expect: import:Cart.sol=contracts/Cart.sol
import {Cart as OldCart} from "./Legacy.sol";

contract Checkout {
    OldCart private old;

    function run(address other) external {
        Cart cart = new Cart(); // expect: Cart=Cart.sol::Cart
        cart.add(2); // expect: add=Cart.sol::Cart.add
        old.add(2); // expect: add=Legacy.sol::Cart.add
        IPriced(other).total(); // expect: total=IPriced.total
    }
}
