package pier;

import example.signals.Barrier;
import example.signals.Horn;
import ferry.Ticket;

class Gate extends Barrier {
    @Override
    public void lower() {}

    void admit(Ticket ticket, Horn horn) {
        ticket.punch();
        horn.punch();
        raise();
        horn.owner().punch();
        Ticket.book(horn.owner());
        Ticket.book((Ticket) horn.owner())[0].punch();
    }
}
