"""What every toolchain has, and the libraries that are too widely used to need declaring."""

import re

from edgewise.languages.c.shapes import words

KEEPERS = words("push_back emplace_back push_front push insert emplace insert_or_assign try_emplace assign")
"""The methods by which a standard container keeps what it is given."""

PORTABLE_HEADER = re.compile(
    r"(?:assert|ctype|dirent|errno|fcntl|float|getopt|inttypes|limits|locale|math|memory|poll|pthread|regex|sched"
    r"|semaphore|setjmp|signal|std\w+|strings?|time|unistd|wchar|windows|sys/\w+)\.h"
)
"""The system's headers that a project may also have a file named like."""

_OTHER_HEADER = re.compile(
    r"(?:aio|alloca|byteswap|complex|cpuid|crypt|cxxabi|direct|dlfcn|elf|endian|err|execinfo|features|fenv|fnmatch|ftw"
    r"|glob|grp|iconv|ifaddrs|\w*intrin|io|iso646|langinfo|libgen|libintl|link|malloc|mqueue|netdb|omp|paths|process|pty"
    r"|pwd|resolv|search|spawn|sysexits|syslog|termios|tgmath|threads|uchar|ucontext|utime|utmpx?|wctype|wordexp"
    r"|arm_\w+|win\w+|ws2\w+|tchar|conio|shlwapi|shellapi"
    r"|zlib|sqlite3|Python|jni|mpi|n?curses|cuda\w*|Arduino)\.h"
    r"|(?:arpa|asm|linux|mach|net|netinet|boost|gtest|gmock|openssl|curl|Eigen|Qt\w+|GL|X11|SDL2|avr|thrust)/.+"
    r"|Q[A-Zt]\w+|[a-z_0-9]+"
)
_STANDARD_NAME = re.compile(
    r"(?:str|mem|wcs|wmem|mb)[a-z_]+|(?:pthread|sem|atomic|clock|epoll|inet|sched|posix|va)_\w+|__\w+|\w*(?:printf|scanf)"
    r"|(?:is|to)w?(?:al\w+|x?digit|space|upper|lower|print|punct|cntrl|graph|blank|ascii|nan|inf|finite|atty)"
    r"|(?:[mc]|re|aligned_)alloc|alloca|free|abort|_?exit|atexit|assert|offsetof|ato[ifl]+|l*abs|l*div|s?rand(?:om)?"
    r"|qsort|bsearch|(?:get|set|put|unset)(?:env|locale|vbuf|buf|opt\w*|sockopt|e?[pug]id|cwd|timeofday|r\w+|\w+info)"
    r"|system|f(?:d?open|reopen|close|read|write|flush|seeko?|tello?|eof|error|ileno|stat|sync|cntl|ork)|perror"
    r"|f?(?:get|put)(?:c|s|char|line)|ungetc|rewind|remove|rename|tmpfile|clearerr|(?:set|long)jmp|sig\w+|raise|kill"
    r"|(?:a?(?:sin|cos|tan)h?|atan2|sqrt|cbrt|pow|exp2?|log(?:2|10)?|floor|ceil|l*round|trunc|f(?:abs|mod|min|max))[fl]?"
    r"|(?:ld|fr)exp|modf|hypot|\w*time(?:_r)?|clock|(?:u|nano)?sleep|p?(?:open|close|read|write)|lseek|l?stat|unlink"
    r"|access|(?:mk|rm|ch|open|close|read)dir|pipe|dup2?|exec\w+|wait\w*|mu?n?map|ioctl|poll|select|socket|bind|listen"
    r"|accept|connect|(?:send|recv)\w*|shutdown|(?:hton|ntoh)[sl]|dl\w+|sysconf|S_IS\w+|FD_\w+|U?INT\w+_C"
)


def is_known_header(name: str) -> bool:
    return bool(PORTABLE_HEADER.fullmatch(name) or _OTHER_HEADER.fullmatch(name))


def is_standard_name(name: str) -> bool:
    """Whether a function looks like one of the C library's."""
    return bool(_STANDARD_NAME.fullmatch(name))
