#pragma once

#define FARM_EXPORT
#define GUARDED_BY(lock)
#define NEEDS(lock)
#define FARM_OBJECT
#define CHECK_CASE(fixture, name) struct fixture##name : fixture { void run(); }; void fixture##name::run()

namespace farm {
inline namespace v2 {
struct Lock { void hold(); };
}

class FARM_EXPORT Barn {
    FARM_OBJECT
public:
    struct Stall;
    Barn();
    explicit Barn(int stalls);
    Barn(const char* name, int stalls = 2);
    int fill(int bales) NEEDS(lock_);
    Stall* stall();
    static Barn& main();

protected:
    Lock lock_ GUARDED_BY(lock_);
};

struct Guard {
    explicit Guard(Lock& lock) { lock.hold(); }
};

struct Shed : Barn {
    Shed() : Barn(1) {}
    using Barn::fill;
    int fill(const char* what) { Guard guard(lock_); return fill(1); }
};

inline int weigh(const Barn&) { return 1; }
inline int count() { return 1; }
namespace field { inline int count() { return 2; } }
}

struct Barn { int fill(int) { return 0; } };
