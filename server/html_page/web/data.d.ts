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
  where: string;
  notes: string[];
  complete: boolean;
}

interface Column {
  name: string;
  cells: string[];
  order: (number | null)[] | null;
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
  is_mixed: boolean;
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
  order: (number | null)[] | null;
  totals: number[];
  counts: [number, number, number][];
}

interface Example {
  text: string;
  labels: number[];
  id: string;
}

interface Rerun {
  before_file: string;
  after_file: string;
  examples: Example[];
  folder: string | null;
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
  bests: number[];
  subject: string | null;
  to_check: [row: number, id: string][];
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
  id?: string;
  left?: number;
  right?: number;
  score?: number;
  sureness?: number;
  differs?: string[];
  change?: string;
  parts?: MarkedPart[];
}

interface UsersTable {
  names: string[];
  rows: string[][];
  row_of_index: number[];
}

interface PairContent {
  kind: "matches" | "duplicates" | "entities" | "changes";
  total: number;
  left: Listing;
  right: Listing;
  pairs: PagePair[];
  unshown: (number | null)[];
  counts: Record<string, number>;
  cut: number;
  table: UsersTable | null;
  right_table: UsersTable | null;
}

interface PageData {
  identity: string;
  about: About;
  content: MapContent | PairContent;
}
