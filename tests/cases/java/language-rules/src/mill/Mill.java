package mill;

import static tools.Scales.*;

import java.util.*;
import java.util.stream.Collectors;

class Mill {
    Flour stock;

    void tare() {}

    void overloads(int[] numbers, String[] words, Map<String, Sack> sacks) {
        weigh("oats".trim());
        weigh(numbers);
        weigh(words);
        weigh(new ArrayList<>(sacks.values()));
        weigh(sacks.get("rye"));
        later(() -> tare());
        later(() -> stock.label());
        later(word -> word);
        later(String::trim);
    }

    void lambdas(List<Sack> sacks) {
        sacks.sort(Comparator.comparing(sack -> sack.label()));
        var ground = sacks.stream().collect(Collectors.groupingBy(sack -> sack.grind()));
        for (var entry : ground.entrySet()) {
            entry.getKey().label();
            entry.getValue().get(0).label();
        }
        sacks.stream().map(Sack::grind).map(Flour::label);
        Optional.of(3).map(Sack::new).get().label();
    }

    void scopes(Object thing, Wheel<Sack> wheel, Wheel.Speed speed) {
        if (thing instanceof Sack stock) {
            stock.label();
        }
        stock.label();
        if (!(thing instanceof Sack found)) {
            return;
        }
        found.label();
        class Flour {
            String label() {
                return found.label();
            }
        }
        new Flour().label();
        new Wheel<Sack>() {
            public void turn(Sack load) {
                stop();
                tare();
            }
        };
        new Sack("spelt") {};
        wheel.turn(found);
        speed.turns();
        new Wheel.Order(found).sack().grind();
    }
}
