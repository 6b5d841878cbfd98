package kiosk;

class Kiosk {
    void sell(ferry.Ticket ticket) {
        ticket.punch();
    }
}
