pragma solidity ^0.8.20;

interface IPriced {
    function total() external view returns (uint256);
}

library Prices {
    function half(uint256 price) internal pure returns (uint256) { return price / 2; }
}

contract Cart is IPriced { // expect: implements:IPriced=IPriced
    struct Item { uint256 price; }
    event Added(uint256 price);
    error Empty();

    modifier open() { _; }

    constructor() {}

    /// Adds an item.
    function add(uint256 price) public open { // expect: open=Cart.open
        emit Added(1 + Prices.half(price)); // expect: Added=Cart.Added half=Prices.half
        if (total() == 0) revert Empty(); // expect: total=Cart.sol::Cart.total Empty=Cart.Empty
    }

    function total() public view returns (uint256) { return 0; } // expect: overrides:total=IPriced.total
}
