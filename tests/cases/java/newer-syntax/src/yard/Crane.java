package yard;

class Crane extends Hoist {
    Crane(int reach) {
        int doubled = reach * 2;
        super(doubled);
    }

    void open(Load load) {
        switch (load) {
            case Load.Crate(var outer) -> outer.lift();
            case Load.Stack(Load.Crate(var inner)) -> inner.lift();
            case final Load.Stack other -> open(other.top());
        }
        if (load instanceof Load.Crate(var lid)) {
            lift(lid, lid);
        }
    }
}
