// What pointcl sends to the page, for the type checker. docs/viewer.md describes it.

type Vector = number[];
type Ring = number[][];

interface PackedColumn {
  coding: "steps" | "float32" | "float64";
  planes: string[];
  step: number;
  offset: number;
  decimals: number | null;
}

interface FieldNotes {
  name: string;
  label: string;
  unit: string;
  kind: "thin-low" | "thin-high" | "signed" | "number" | "label";
  required: number | null;
  /** Of its labels, from 0 on. */
  names?: string[];
}

interface Region {
  type: "Feature";
  bbox?: number[];
  geometry: { type: "Polygon"; coordinates: Ring[] } | { type: "MultiPolygon"; coordinates: Ring[][] };
  properties: { name?: string; spacing?: number; z_min?: number; z_max?: number; upright?: boolean } | null;
}

interface Regions {
  type: "FeatureCollection";
  features: Region[];
}

interface Place {
  label: string;
  centre: [number, number, number | null];
  min: [number, number, number | null];
  max: [number, number, number | null];
  rings: Ring[];
}

interface Verdict {
  passed: boolean;
  headline: string;
  facts: [string, string][];
  tables: { title: string; heads: string[]; rows: string[][] }[];
  regions_passed: boolean[];
  places_title: string;
  place_count: number;
  places: Place[];
}

/** Its class, score, centre, length, width, height and yaw. */
type PackedBox = [string, number, number, number, number, number, number, number, number];

interface ReplayFrame {
  frame: number;
  file: string;
  /** In seconds, as is the latency. */
  time: number | null;
  stale: boolean;
  source_frame: number | null;
  bytes: number;
  latency: number | null;
  mean_iou: number | null;
  boxes: PackedBox[];
  truth: PackedBox[] | null;
  /** Its rows of the scene, which follow those of the frame before. */
  shown: number;
  /** Counts this frame and those that were left out after it. */
  span: { frames: number; sent: number; stale: number };
}

interface Replay {
  every: number;
  frames: ReplayFrame[];
}

interface Scene {
  format: string;
  version: number;
  title: string;
  crs: string;
  metres: boolean;
  scale: Vector;
  points: number;
  valid_points: number;
  shown: number;
  cell: number;
  palette: "red-green" | "colour-blind";
  scanner: Vector | null;
  colour_by: string;
  axes: PackedColumn[];
  fields: (FieldNotes & { column: PackedColumn })[];
  left_out: string[];
  regions: Regions | null;
  verdict: Verdict | null;
  replay?: Replay | null;
}

interface Scan {
  name: string;
  status: "copying" | "working" | "merged" | "error";
  base: boolean;
  points: number;
  message: string;
  seconds: number;
  refinement: { residual: number; shift: number; rotation_degrees: number; overlap: number } | null;
}

interface LiveState {
  format: string;
  version: number;
  revision: number;
  scene_revision: number;
  scans: Scan[];
  regions: Regions;
  regions_revision: string;
  regions_error: string;
  verdict: Verdict | null;
}

// TypeScript 4.8 does not know this one.
declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
  constructor(format: string);
}
