package yard;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

sealed interface Load {
    record Crate(Lid lid) implements Load {}

    record Stack(Load top) implements Load {}
}

class Lid {
    void lift() {}
}

class Hoist {
    Hoist(int reach) {}

    Hoist(String model) {}

    void lift(Lid @Spare ... lids) {}
}

@Target(ElementType.TYPE_USE)
@interface Spare {}
