#include "base/csv_table.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace orrery {
namespace {

constexpr std::string_view separators = ",;\t";
constexpr std::int64_t most_title_lines = 100;
constexpr std::size_t most_header_bytes = std::size_t{1} << 20;
constexpr std::size_t most_faults = 20;

/// Without spaces (also no-break ones), `_` and `-`, in lower case.
std::string normal_heading(std::string_view heading) {
  constexpr std::string_view ignored = " \t_-\u00a0";
  std::string normal;
  for (const char c : heading) {
    if (ignored.find(c) == std::string_view::npos) {
      normal += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    }
  }
  return normal;
}

std::string_view trimmed(std::string_view text) {
  while (take_one_of(text, " \t") != 0) {
  }
  while (text.ends_with(' ') || text.ends_with('\t')) {
    text.remove_suffix(1);
  }
  return text;
}

/// How well one line, split one way, serves as the header of one format.
struct HeaderMatch {
  std::size_t format = 0;
  char separator = ',';
  Location where;
  std::vector<std::string> headings;
  std::vector<std::size_t> positions;
  std::vector<std::string_view> missing;
  std::optional<std::string_view> repeated;
};

HeaderMatch match_header(const std::vector<std::string>& cells, const CsvFormat& format) {
  HeaderMatch match;
  for (const CsvColumn& column : format.columns) {
    std::vector<std::string> names;
    std::ranges::transform(column, std::back_inserter(names), normal_heading);
    const auto is_named = [&](const std::string& cell) {
      return !cell.empty() && std::ranges::count(names, normal_heading(cell)) > 0;
    };
    const auto found = std::ranges::find_if(cells, is_named);
    if (found == cells.end()) {
      match.missing.push_back(column.front());
      continue;
    }
    match.headings.push_back(*found);
    match.positions.push_back(found - cells.begin());
    if (std::any_of(found + 1, cells.end(), is_named)) {
      match.repeated = column.front();
    }
  }
  return match;
}

std::string header_remedy(std::span<const CsvFormat> formats) {
  std::vector<std::string> choices;
  for (const CsvFormat& format : formats) {
    std::vector<std::string_view> names;
    for (const CsvColumn& column : format.columns) {
      names.push_back(column.front());
    }
    choices.push_back(fmt::format("'{}' ({})", fmt::join(names, ","), format.name));
  }
  return fmt::format("Use CSV with the header {}.", fmt::join(choices, " or "));
}

Problem no_header(const HeaderMatch& nearest, std::string_view first_line,
                  std::span<const CsvFormat> formats) {
  std::string cause = "no header was found; the file begins " + in_quotes(first_line);
  if (first_line.empty()) {
    cause = "the file is empty";
  } else if (first_line.starts_with('{') || first_line.starts_with('[')) {
    cause = "the file is JSON, not CSV";
  } else if (!nearest.positions.empty()) {
    cause = fmt::format("the header has no column '{}'", fmt::join(nearest.missing, "' or '"));
  }
  return {nearest.where, cause, header_remedy(formats)};
}

/// Refuses a header that can be read in two ways.
void check_unambiguous(const std::vector<HeaderMatch>& whole, std::span<const CsvFormat> formats) {
  const HeaderMatch& first = whole.front();
  if (whole.size() > 1) {
    throw InputError(first.where,
                     fmt::format("the header has the columns of both {} and {}",
                                 formats[first.format].name, formats[whole[1].format].name),
                     "Rename or remove those that are not meant.");
  }
  if (first.repeated) {
    throw InputError(first.where, fmt::format("the header has '{}' twice", *first.repeated),
                     "Rename or remove the column that is not meant.");
  }
}

}  // namespace

/// Splits one row, a line at a time. libcsv reads those that have quotes.
class CsvTable::Splitter {
 public:
  enum class Outcome { row, open_quote, bad_quote };

  explicit Splitter(char separator) : separator_(separator) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, separator);
    // libcsv's buffer grows by this much at a time, so a small step makes a long cell slow.
    csv_set_blk_size(&parser_, std::size_t{1} << 16);
  }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  /// Every cell of a line that stands alone.
  static std::vector<std::string> cells_of(std::string_view line, char separator) {
    std::vector<std::string> found;
    Splitter splitter(separator);
    splitter.every_cell_ = &found;
    splitter.begin_row(line);
    return found;
  }

  /// Cells are stored in these columns, by position.
  void fill(std::vector<Column>& columns) { columns_ = columns; }

  Outcome begin_row(std::string_view line) {
    cells = filled_cells = 0;
    if (line.find('"') != std::string_view::npos) {
      return feed(line, CSV_REPALL_NL);
    }
    // libcsv copies a byte at a time, which would take longer than all else in reading a trace.
    for (std::size_t start = 0, end = 0; end < line.size(); start = end + 1) {
      end = std::min(line.find(separator_, start), line.size());
      store(line.substr(start, end - start), false);
    }
    return Outcome::row;
  }
  /// Strict, because a stray quote would otherwise swallow the rows up to the next one.
  Outcome continue_row(std::string_view line) { return feed(line, CSV_REPALL_NL | CSV_STRICT); }

  std::size_t cells = 0;
  /// Up to the last cell that is not empty.
  std::size_t filled_cells = 0;

 private:
  Outcome feed(std::string_view line, unsigned char options) {
    csv_set_opts(&parser_, options);
    row_ended_ = false;
    for (const std::string_view part : {line, std::string_view("\n")}) {
      if (csv_parse(&parser_, part.data(), part.size(), on_cell, on_row, this) != part.size()) {
        return Outcome::bad_quote;
      }
    }
    return row_ended_ ? Outcome::row : Outcome::open_quote;
  }

  static void on_cell(void* bytes, std::size_t size, void* splitter) {
    static_cast<Splitter*>(splitter)->store({static_cast<const char*>(bytes), size}, true);
  }
  static void on_row(int /*terminator*/, void* splitter) {
    static_cast<Splitter*>(splitter)->row_ended_ = true;
  }

  void store(std::string_view untrimmed, bool copies) {
    const std::string_view cell = trimmed(untrimmed);
    if (every_cell_ != nullptr) {
      every_cell_->emplace_back(cell);
    }
    for (Column& column : columns_) {
      if (column.position == cells) {
        column.text = {copies ? column.unquoted.assign(cell).data() : cell.data(), cell.size()};
      }
    }
    ++cells;
    filled_cells = cell.empty() ? filled_cells : cells;
  }

  char separator_;
  csv_parser parser_{};
  std::span<Column> columns_;
  std::vector<std::string>* every_cell_ = nullptr;
  bool row_ended_ = false;
};

CsvTable::CsvTable(std::istream& in, std::string file, std::span<const CsvFormat> formats,
                   std::string_view other_remedy)
    : lines_(in, std::move(file)) {
  find_header(formats, other_remedy);
}

CsvTable::~CsvTable() = default;

void CsvTable::find_header(std::span<const CsvFormat> formats, std::string_view other_remedy) {
  HeaderMatch nearest{.where = lines_.where(1)};
  std::string first_line;
  std::size_t bytes = 0;
  for (std::int64_t titles = 0; titles <= most_title_lines && bytes <= most_header_bytes;) {
    const auto line = lines_.next();
    if (!line) {
      break;
    }
    if (trimmed(*line).empty()) {
      continue;
    }
    if (titles++ == 0) {
      first_line = trimmed(*line).substr(0, most_header_bytes);
    }
    bytes += line->size();
    std::vector<HeaderMatch> whole;
    for (const char separator : separators) {
      const auto cells = Splitter::cells_of(line->substr(0, most_header_bytes), separator);
      for (std::size_t format = 0; format < formats.size(); ++format) {
        HeaderMatch match = match_header(cells, formats[format]);
        match.format = format;
        match.separator = separator;
        match.where = lines_.where();
        if (match.missing.empty()) {
          whole.push_back(std::move(match));
        } else if (match.positions.size() > nearest.positions.size()) {
          nearest = std::move(match);
        }
      }
      if (!whole.empty()) {
        check_unambiguous(whole, formats);
        format_ = whole.front().format;
        separator_ = separator;
        for (std::size_t i = 0; i < whole.front().positions.size(); ++i) {
          columns_.push_back({whole.front().headings[i], whole.front().positions[i]});
        }
        read_header(*line);
        return;
      }
    }
  }
  Problem problem = no_header(nearest, first_line, formats);
  problem.remedy += other_remedy;
  throw InputError({problem});
}

void CsvTable::read_header(std::string_view line) {
  headings_ = Splitter::cells_of(line.substr(0, most_header_bytes), separator_);
  splitter_ = std::make_unique<Splitter>(separator_);
  splitter_->fill(columns_);
  split_row(line);
  header_cells_ = splitter_->cells;
  named_cells_ = splitter_->filled_cells;
}

std::optional<std::size_t> CsvTable::want(const CsvColumn& names) {
  if (names.empty()) {
    return std::nullopt;
  }
  HeaderMatch match = match_header(headings_, {"", {names}});
  if (match.positions.empty() ||
      std::ranges::count(columns_, match.positions[0], &Column::position) > 0) {
    return std::nullopt;
  }
  match.where = where();
  check_unambiguous({match}, {});
  columns_.push_back({match.headings[0], match.positions[0]});
  splitter_->fill(columns_);
  return columns_.size() - 1;
}

std::vector<std::string> CsvTable::other_headings() const {
  std::vector<std::string> others;
  for (std::size_t i = 0; i < headings_.size(); ++i) {
    if (!headings_[i].empty() && std::ranges::count(columns_, i, &Column::position) == 0) {
      others.push_back(headings_[i]);
    }
  }
  return others;
}

bool CsvTable::next_row() {
  while (const auto line = lines_.next()) {
    split_row(*line);
    if (splitter_->filled_cells > 0 &&
        has_header_shape(row_line_ == lines_.number() ? *line : "")) {
      return true;
    }
  }
  finish();
  return false;
}

void CsvTable::split_row(std::string_view first_line) {
  row_line_ = lines_.number();
  std::size_t bytes = first_line.size();
  Splitter::Outcome outcome = splitter_->begin_row(first_line);
  while (outcome != Splitter::Outcome::row) {
    const auto line = lines_.next();
    if (outcome == Splitter::Outcome::bad_quote || !line || bytes > max_line_bytes) {
      stop({where(), "a quote in this row is not closed",
            "Close or remove it. A quote inside a quoted cell is written twice."});
    }
    bytes += line->size() + 1;
    outcome = splitter_->continue_row(*line);
  }
}

bool CsvTable::has_header_shape(std::string_view line) {
  const std::size_t cells = splitter_->cells;
  if (cells < named_cells_) {
    add({where(),
         fmt::format("the row is cut short: {} has {} of the header's {} cells",
                     line.empty() ? "it" : in_quotes(line), cells, named_cells_),
         "Complete or remove it. If it is the last, the file may be truncated."});
    return false;
  }
  if (cells != header_cells_ && splitter_->filled_cells > named_cells_) {
    add({where(), fmt::format("the row has {} cells, but the header has {}", cells, header_cells_),
         fmt::format("Put quotes around any cell that contains {:?}.", separator_)});
    return false;
  }
  return true;
}

std::optional<Decimal> CsvTable::decimal(std::size_t column) {
  const auto number = parse_decimal(text(column));
  if (!number) {
    refuse(column, text(column).empty() ? "is empty" : "is not a plain number",
           "Write the digits 0-9, with no unit or thousands separator, or remove the row.");
  } else if (number->mark != 0) {
    note_mark(column, *number);
  }
  return number;
}

std::optional<std::int64_t> CsvTable::count(std::size_t column, std::int64_t max) {
  // Nearly every count is plain digits, which this reads several times faster.
  const std::string_view cell = text(column);
  std::uint32_t plain = 0;
  if (const auto [end, error] = std::from_chars(cell.begin(), cell.end(), plain);
      error == std::errc{} && end == cell.end() && plain <= max) {
    return plain;
  }
  const auto number = decimal(column);
  if (!number) {
    return std::nullopt;
  }
  const auto value = number->scaled(0);
  if (number->is_whole() && value && *value >= 0 && *value <= max) {
    return value;
  }
  if (number->looks_grouped() && !number->is_whole()) {
    columns_[column].marks = {};  // Otherwise the cell would also be reported as ambiguous.
    refuse(column, "has a fraction or a thousands separator", "Write digits only.");
  } else {
    refuse(column, "is not a count", fmt::format("Write a whole number from 0 to {}.", max));
  }
  return std::nullopt;
}

void CsvTable::note_mark(std::size_t column, const Decimal& number) {
  MarkUse& use = columns_[column].marks[number.mark == '.' ? 0 : 1];
  // Where commas separate cells, the decimal mark is by custom a point.
  if (!number.looks_grouped() || (number.mark == '.' && separator_ == ',')) {
    use.is_decimal = true;
  } else if (!use.doubt) {
    use.doubt =
        problem_in(column,
                   fmt::format("is ambiguous: '{}' may be a decimal mark or a thousands separator",
                               number.mark),
                   "Remove thousands separators, or write other than three decimals.");
  }
}

void CsvTable::refuse(std::size_t column, std::string_view cause, std::string remedy) {
  add(problem_in(column, cause, std::move(remedy)));
}

Problem CsvTable::problem_in(std::size_t column, std::string_view cause, std::string remedy) const {
  return {where(),
          fmt::format("{} {} {}", columns_[column].heading, in_quotes(text(column)), cause),
          std::move(remedy)};
}

void CsvTable::add(Problem problem) {
  if (problems_.size() == most_faults) {
    stop({where(), fmt::format("more faults follow the {} above", most_faults),
          "Mend those, and the rows like them."});
  }
  problems_.push_back(std::move(problem));
}

void CsvTable::stop(Problem problem) {
  problems_.push_back(std::move(problem));
  throw InputError(problems_);
}

void CsvTable::finish() {
  for (const Column& column : columns_) {
    const bool is_settled = column.marks[0].is_decimal != column.marks[1].is_decimal;
    for (const MarkUse& use : column.marks) {
      if (use.doubt && !(is_settled && use.is_decimal)) {
        problems_.push_back(*use.doubt);
      }
    }
  }
  throw_if_any(problems_);
}

}  // namespace orrery
