package post;

import java.util.List;
import lombok.*;
import lombok.experimental.*;

@Getter @SuperBuilder(toBuilder = true)
class Item {
    String code;
}

@Getter @SuperBuilder(toBuilder = true)
class Letter extends Item {
    @Singular List<Stamp> stamps;
    void send() {}
}

@With @Value(staticConstructor = "of")
class Stamp {
    int cents;
    void lick() {}
}

@Data @Accessors(fluent = true) @Builder(setterPrefix = "with")
class Box<T> {
    T content;
    boolean open;
}

@Setter @Accessors(chain = true) @RequiredArgsConstructor
class Van {
    final String plate;
    int load;
    Van(int load) { this("none"); }
    void send() {}
    void lick() {}
}
