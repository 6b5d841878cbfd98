declare function preheat(): void;
