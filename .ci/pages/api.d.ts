// The types of the requests in parts/api.js, worked out from the server's OpenAPI schema.

type Paths = import("./made/schema").paths;
/** One of the server's models, by its name in Python. */
type Model<Name extends keyof import("./made/schema").components["schemas"]> =
  import("./made/schema").components["schemas"][Name];

type Segments<Path> = Path extends `${infer First}/${infer Rest}` ? [First, ...Segments<Rest>] : [Path];
type Pattern<Route> = Segments<Route> extends infer S ? { [N in keyof S]: S[N] extends `{${string}}` ? any : S[N] } : never;
type Bare<Path> = Path extends `${infer Before}?${string}` ? Before : Path;
type Serving<Path, Method extends string> = {
  [Route in keyof Paths]: Paths[Route] extends Record<Method, infer Operation extends object>
    ? Segments<Bare<Path>> extends Pattern<Route>
      ? Operation
      : never
    : never;
}[keyof Paths];

/** An address that is only known to be a string cannot be checked. */
type Known<Path, Method extends string> = string extends Path
  ? Path
  : [Serving<Path, Method>] extends [never]
    ? "an address in the schema"
    : Path;

type Json<Operation> = Operation extends { responses: infer R }
  ? R[keyof R & (200 | 201 | 202)] extends { content: { "application/json": infer Body } }
    ? Body
    : never
  : never;
type Answer<Path, Method extends string> = string extends Path ? any : Json<Serving<Path, Method>>;
type RequestBody<Path> = string extends Path
  ? any
  : Serving<Path, "post"> extends { requestBody: { content: { "application/json": infer Fields } } }
    ? Fields
    : never;

type Get = <Path extends string>(path: Path & Known<Path, "get">, query?: object) => Promise<Answer<Path, "get">>;
type Post = <Path extends string>(path: Path & Known<Path, "post">, body?: RequestBody<Path>) => Promise<Answer<Path, "post">>;
type Upload = <Path extends string>(
  path: Path & Known<Path, "post">,
  file: Blob,
  progress: (share: number) => void,
) => Promise<Answer<Path, "post">>;
type Remove = <Path extends string>(path: Path & Known<Path, "delete">) => Promise<Response>;

// What the pages pass around most.
type Board = Model<"ScoreboardView"> & { resumed?: boolean };
type Command = RequestBody<"/api/matches/{match}/commands">;
type HubEvent = Model<"EventView"> & { seen?: number };
type WithoutEvent<Order> = Order extends object ? Omit<Order, "event"> : never;
type HubOrder = WithoutEvent<RequestBody<"/api/hub/orders">>;
type Review = Model<"ReviewView">;
type Site = Model<"SiteView">;
type HubGame = Model<"FixtureView"> & { round?: Model<"RoundView"> };
