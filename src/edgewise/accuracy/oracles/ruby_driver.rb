# Usage: ruby ruby_driver.rb NAMES OUTPUT TEST_FILE...
# Runs the tests, and writes a line of JSON for each method that ran at each line of the project.
require "json"

names_file, output, *tests = ARGV.shift(ARGV.size)
wanted = JSON.parse(File.read(names_file)).to_h { |name| [name.to_sym, true] }
root = "#{Dir.pwd}/"
process = Process.pid
# By the method's owner and name, the lines that called it. An owner may be any object's class, so it is not hashed.
calls = Hash.new { |owners, owner| owners[owner] = Hash.new { |names, name| names[name] = {} } }.compare_by_identity

trace = TracePoint.new(:call, :c_call) do |point|
  name = point.callee_id
  next unless wanted[name]
  if point.event == :call
    place = caller_locations(2, 1)&.first or next
    path, line = place.path, place.lineno
  else
    path, line = point.path, point.lineno
  end
  next unless path&.start_with?(root)
  owner = name == :new && point.event == :c_call ? point.self : point.defined_class
  (calls[owner][[name, point.event == :c_call]][path] ||= {})[line] = true
end

# Handlers run last first, so this one follows that of the tests' runner.
at_exit do
  trace.disable
  next unless Process.pid == process
  find = Module.instance_method(:instance_method)
  name_of = Module.instance_method(:name)
  lineage = ->(made) { made.ancestors.grep(Class).map { |each| name_of.bind_call(each).to_s } }
  File.open(output, "w") do |file|
    calls.each do |owner, names|
      names.each do |(name, is_native), paths|
        made = name == :new && is_native && Class === owner ? lineage.call(owner) : nil
        method = begin
          find.bind_call(owner, made ? :initialize : name)
        rescue NameError, TypeError
          next
        end
        places = []
        while method
          places << method.source_location
          method = made ? nil : method.super_method
        end
        paths.each { |path, lines| file.puts JSON.generate([path, lines.keys, name, is_native, made, places]) }
      end
    end
  end
end

trace.enable
if tests.all? { |test| test.end_with?("_spec.rb") }
  require "rspec/core"
  RSpec::Core::Runner.run(tests)
else
  tests.each do |test|
    require File.expand_path(test)
  rescue ScriptError, StandardError => error
    warn "#{test}: #{error.message}"
  end
end
