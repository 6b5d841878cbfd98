interface Sink {
  flush(): void;
}

class File {
  flush() {}
}

function open() {
  return new File();
}

export function save(options: { make?: () => Sink }) {
  const { make = open } = options;
  const sink = make();
  sink.flush();
}
