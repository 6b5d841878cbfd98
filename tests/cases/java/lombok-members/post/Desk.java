package post;

import lombok.val;

class Desk {
    void work() {
        val letter = Letter.builder().code("a").stamp(Stamp.of(1)).build();
        letter.toBuilder().build().send();
        letter.getStamps().get(0).withCents(2).lick();
        Box.<Stamp>builder().withOpen(true).build().content().lick();
        new Van("plate").setLoad(1).send();
    }
}
