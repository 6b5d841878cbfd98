package kiln;

import java.util.*;

class Registry {
    private final Map<String, Runnable> steps = new HashMap<>(Map.of("dry", Steps::dry));
    private final Runnable alarm = Steps::idle;

    void register(String name, Runnable step) {
        steps.put(name, step);
    }

    void run(String name) {
        steps.get(name).run();
        steps.values().forEach(each -> each.run());
    }

    enum Stage {
        FIRST(Steps::fire);

        private final Runnable work;

        Stage(Runnable work) { this.work = work; }

        Runnable work() { return work; }
    }
}
