async function read() {}

export async function letters(scope) {
  scope.get("/:id", { schema: {} }, read);
  scope.post("/", { handler: async function send() {} });
}
