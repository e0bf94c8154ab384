// What a page holds. ../data.py writes it, and explains the fields.

interface Source {
  path: string;
  modified: string;
}

interface About {
  sources: Source[];
  source_count: number;
  date: string;
  model: string | null;
  notes: string[];
  complete: boolean;
}

interface Column {
  name: string;
  cells: string[];
}

interface Listing {
  indices: number[];
  texts: string[];
  places: string[];
  path_numbers: number[];
  paths: string[];
  columns: Column[];
}

interface Category {
  name: string;
  size: number;
  keywords: string[];
  typical: string[];
}

interface PageTheme {
  name: string;
  keywords: string[];
  groups: number[];
}

interface Breakdown {
  name: string;
  values: string[];
  value_of_row: number[];
  totals: number[];
  counts: [number, number, number][];
}

interface Example {
  text: string;
  labels: number[];
}

interface Rerun {
  before_file: string;
  after_file: string;
  examples: Example[];
  texts_file: string | null;
}

interface Accuracy {
  estimate: number;
  low: number;
  high: number;
  checked: number;
  precision?: number;
  recall?: number;
}

interface ConfusedPair {
  labels: string[];
  count: number;
}

interface Review {
  has_tags: boolean;
  no_label: number;
  accuracy: Accuracy | null;
  confused: ConfusedPair[];
  count_ranges: Record<string, number[]>;
  scores: number[];
  margins: number[];
  runners_up: (number | null)[];
  given: number[];
  rerun: Rerun;
}

interface MapContent {
  kind: "groups" | "labels";
  total: number;
  listing: Listing;
  x: number[];
  y: number[];
  lines: number[] | null;
  categories: Category[];
  categories_of_row: number[][];
  themes: PageTheme[];
  breakdown: Breakdown | null;
  review: Review | null;
}

interface MarkedPart {
  name: string | null;
  left: string[];
  right: string[];
}

interface PagePair {
  left?: number;
  right?: number;
  score?: number;
  sureness?: number;
  differs?: string[];
  change?: string;
  parts?: MarkedPart[];
}

interface PairContent {
  kind: "matches" | "duplicates" | "changes";
  total: number;
  left: Listing;
  right: Listing;
  pairs: PagePair[];
  unshown: (number | null)[];
  counts: Record<string, number>;
}

interface PageData {
  identity: string;
  about: About;
  content: MapContent | PairContent;
}
