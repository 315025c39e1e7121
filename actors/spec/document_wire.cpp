#include "spec/document_wire.hpp"

#include "schema/wire.hpp"

namespace orrery {
namespace {

void write_location(const Location& where, wire::Location::Builder out) {
  out.setFile(where.file);
  out.setLine(where.line);
}

Location read_location(wire::Location::Reader in) {
  return {to_string(in.getFile()), in.getLine()};
}

void write_node(const Node& node, const Node& parent, wire::Node::Builder out) {
  if (!node.key().empty()) {
    out.setKey(node.key());
  }
  if (!node.is_beside(parent)) {
    out.setFile(node.where().file);
  }
  out.setLine(node.line());
  if (node.kind() == Node::Kind::plain) {
    out.setPlain(node.text());
  } else if (node.kind() == Node::Kind::text) {
    out.setText(
        {node.text().data(), node.text().size()});  // It may be bytes, with zeros among them.
  } else if (!node.is_null()) {
    const unsigned size = list_size(node.children());
    auto children = node.is_map() ? out.initMap(size) : out.initList(size);
    for (unsigned i = 0; i < size; ++i) {
      write_node(node.children()[i], node, children[i]);
    }
  }
}

Node::Kind kind_of(wire::Node::Reader in) {
  return in.isPlain()  ? Node::Kind::plain
         : in.isText() ? Node::Kind::text
         : in.isMap()  ? Node::Kind::map
         : in.isList() ? Node::Kind::list
                       : Node::Kind::null;
}

std::string_view view_of(capnp::Text::Reader text) {
  return {text.begin(), text.size()};
}

std::string_view text_of(wire::Node::Reader in) {
  return in.isPlain() ? view_of(in.getPlain()) : in.isText() ? view_of(in.getText()) : "";
}

/// Gives `node` its location and its children.
void read_node(wire::Node::Reader in, const Node& parent, Node& node) {
  if (in.hasFile()) {
    node.locate({to_string(in.getFile()), in.getLine()});
  } else {
    node.locate_beside(parent, in.getLine());
  }
  if (in.isMap() || in.isList()) {
    const auto children = in.isMap() ? in.getMap() : in.getList();
    node.reserve(children.size());
    for (const auto child : children) {
      read_node(child, node,
                node.add_child(kind_of(child), text_of(child), view_of(child.getKey())));
    }
  }
}

}  // namespace

void to_wire(const Node& node, wire::Node::Builder out) {
  write_node(node, Node(), out);
}

Node from_wire(wire::Node::Reader in) {
  Node root(kind_of(in), text_of(in), "");
  read_node(in, Node(), root);
  return root;
}

void to_wire(const Problems& problems, capnp::List<wire::Problem>::Builder out) {
  for (unsigned i = 0; i < out.size(); ++i) {
    write_location(problems[i].where, out[i].initWhere());
    out[i].setCause(problems[i].cause);
    out[i].setRemedy(problems[i].remedy);
  }
}

Problems from_wire(capnp::List<wire::Problem>::Reader in) {
  Problems problems;
  for (const auto problem : in) {
    problems.push_back({read_location(problem.getWhere()), to_string(problem.getCause()),
                        to_string(problem.getRemedy())});
  }
  return problems;
}

}  // namespace orrery
