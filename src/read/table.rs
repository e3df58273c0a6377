//! Lists of columns as the rows of a table, which may have a header and an index column.

use super::{Numbers, Result, Role, Sequence, numbers::counts_up, row::DELIMITERS};

#[derive(Default)]
pub(super) struct Table {
    /// A list that waits for what follows: the first, which may have an index, or one such as 0, 1, 2, 3,
    /// which may only number the columns.
    held: Option<Numbers>,
    /// The length of the lists that start with an index.
    indexed_length: Option<usize>,
    /// Whether the answers start as a CSV file does.
    is_csv: bool,
}

impl Table {
    /// Looks at a line above the first board, and returns whether it is a header such as `id,q1,q2,q3`.
    pub(super) fn read_header(&mut self, line: &str, role: Role) -> bool {
        let fields = line.trim_start_matches("# ").trim_end_matches(DELIMITERS).split(DELIMITERS);
        let names: Vec<_> = fields.map(|field| field.trim_matches([' ', '"'])).collect();
        self.is_csv = role == Role::Answers && names.len() > 2 && !line.contains(['[', '(', '{', ':', '=']);
        let [first, second, _, ..] = names[..] else { return false };
        let stem = second.trim_end_matches(|digit: char| digit.is_ascii_digit());
        let numbers = names.iter().map(|name| name.strip_prefix(stem).and_then(|it| it.parse().ok()));
        let is_header = |skipped| self.is_csv && counts_up(numbers.clone().skip(skipped));
        let has_index = !first.contains(|digit: char| digit.is_ascii_digit()) && is_header(1);
        if has_index || first.is_empty() && names[1..].iter().all(|name| !name.is_empty()) {
            self.indexed_length = Some(names.len());
        }
        has_index || !stem.is_empty() && is_header(0)
    }

    /// Settles what the held list is, now that `next` follows it, and takes the index off `next`.
    pub(super) fn admit(&mut self, next: &mut Numbers, boards: &mut Sequence) -> Result<()> {
        let (length, is_csv_start) = (next.values.len(), self.is_csv && boards.count == 0);
        match self.held.as_mut().map(|held| (held.counts_up(), held.values.len(), held)) {
            _ if length == 0 => {}
            Some((true, width, held)) if length == width + 1 || length == width && is_csv_start => {
                boards.pass_over(held.line, &format!("{:?}", held.values));
                (self.held, self.indexed_length) = (None, (length > width).then_some(length));
            }
            Some((false, width, held)) => {
                if is_csv_start && width == length && continues_index(held.values[0], &next.values) {
                    held.values.remove(0);
                    self.indexed_length = Some(length);
                }
                self.end(boards)?;
            }
            None if is_csv_start && boards.size() == Some(length - 1) && next.values[0] <= 1 => {
                self.indexed_length = Some(length);
            }
            _ => {}
        }
        if self.indexed_length == Some(length) {
            next.values.remove(0);
        }
        Ok(())
    }

    pub(super) fn add(&mut self, list: Numbers, boards: &mut Sequence) -> Result<()> {
        let may_have_index = self.is_csv && boards.count == 0 && self.indexed_length.is_none();
        let waits = may_have_index || list.counts_up();
        self.held = Some(list);
        if waits { Ok(()) } else { self.end(boards) }
    }

    /// Forgets a list that numbers the columns of the grid that starts with `cells`.
    pub(super) fn drop_ruler(&mut self, cells: &str) {
        self.held.take_if(|held| held.counts_up() && held.values.len() == cells.chars().count());
    }

    pub(super) fn end(&mut self, boards: &mut Sequence) -> Result<()> {
        self.held.take().map_or(Ok(()), |held| boards.add_columns(held.line, held.values))
    }
}

/// Whether `second` is the index after `first`, and then each column of a board once.
fn continues_index(first: i32, second: &[i32]) -> bool {
    let mut columns = second[1..].to_vec();
    columns.sort_unstable();
    first <= 1 && second[0] == first + 1 && counts_up(columns.into_iter().map(Some))
}
