struct Oak { int age() { return 1; } };
struct Elm { int age() { return 2; } };

template <bool Old> struct Pick { using Tree = Elm; };
template <> struct Pick<true> { using Tree = Oak; };

auto plant() { return Elm(); }

int main() {
    Pick<true>::Tree picked;
    decltype(plant()) planted;
    int total = picked.age();
    return total + planted.age();
}
