import { lease, limit, sql, type Row } from "./store";

export async function report() {
  sql<Row>`select id
    from rows limit ${limit()}`.run();
  await sql<Row[]>`select 1`;
  using held = lease();
  held.run();
  await using later = lease();
  later.run();
}
