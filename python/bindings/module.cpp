#include "build_info.hpp"
#include "cli/main.hpp"
#include "python/bindings/gil.hpp"
#include "python/bindings/job.hpp"

namespace orrery::python {
namespace {

void raise_error(const char* type_name, nb::handle argument) {
  const nb::object type = nb::module_::import_("orrery.errors").attr(type_name);
  PyErr_SetObject(type.ptr(), type(argument).ptr());
}

/// What is not caught here, such as a broken invariant, nanobind raises as a built-in exception.
void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const sdk::InputError& error) {
    raise_error("InputError", list_of(error.problems()));
  } catch (const sdk::HostLostError& error) {
    raise_error("HostLostError", text_of(error.what()));
  }
}

std::string probe_gpu_with_pytorch(const std::string& device, const std::string& beside) {
  return with_python([&] {
    const nb::object probe = nb::module_::import_("orrery.gpu_probe").attr("probe");
    return nb::cast<std::string>(probe(text_of(device), text_of(beside)));
  });
}

TokenizerLoader::result_type load_tokenizer_file(const std::string& file) {
  const PythonObject encode = with_python([&] {
    return PythonObject(nb::module_::import_("orrery._tokenizer").attr("load")(text_of(file)));
  });
  return [encode](std::string_view text, bool adds_special_tokens) {
    return with_python([&] {
      return nb::cast<std::vector<std::uint32_t>>(
          (*encode)(text_of(std::string(text)), adds_special_tokens));
    });
  };
}

/// The words are bytes, since a file's name need not be text.
int run_command_of_package(const std::vector<nb::bytes>& arguments, nb::handle given,
                           const std::vector<std::string>& own_command) {
  std::vector<std::string> words;
  words.reserve(arguments.size());
  for (const nb::bytes& word : arguments) {
    words.emplace_back(word.c_str(), word.size());
  }
  sdk::Extensions extensions = extensions_from(given);
  add_real_engines(extensions);
  const nb::gil_scoped_release released;
  return run_program(words, extensions, own_command, probe_gpu_with_pytorch, load_tokenizer_file);
}

}  // namespace
}  // namespace orrery::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace orrery::python;
  // A notebook or a daemon thread may well hold objects until the end.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  module.attr("version") = orrery::build_info::version;
  module.def("main", run_command_of_package);
  bind_jobs(module);
  bind_sweep(module);
  bind_control(module);
  bind_extensions(module);
  bind_engines(module);
}
