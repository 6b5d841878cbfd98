contract Cart {
    function add(uint256 price) public {}
}
