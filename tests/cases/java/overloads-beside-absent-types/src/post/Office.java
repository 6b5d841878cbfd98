package post;

import absent.Letter;
import absent.Packet;
import absent.Stamped;
import java.io.Closeable;

interface Route {}

class Van extends Stamped implements Route {}

class Office {
    Office(String town) {
        this(Stamped.code(town));
    }

    Office(int code) {}

    void send(Letter letter) {}

    void send(Packet packet) {}

    void load(Route route) {}

    void load(Closeable other) {}

    void work(Packet parcel, Van van) {
        send(parcel);
        load(van);
        defer(() -> Stamped.code("late"));
    }

    <T> void defer(T ready) {}

    <T> void defer(java.util.function.Supplier<T> later) {}
}
