struct Survey {
    Step first;
};
