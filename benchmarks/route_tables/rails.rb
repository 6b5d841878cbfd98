# Prints the table of the Rails application in the current folder.
require "action_controller/railtie"

class Application < Rails::Application
  config.root = Dir.pwd
  config.eager_load = false
  config.logger = Logger.new(nil)
  config.secret_key_base = "none"
end
Application.initialize!

Rails.application.routes.routes.reject(&:internal).each do |route|
  pattern = route.path.spec.to_s.delete_suffix("(.:format)").gsub(/[:*](\w+)/, '{\1}')
  action = "#{route.defaults[:controller].camelize}Controller".constantize.instance_method(route.defaults[:action])
  file = action.source_location.first
  verbs = route.verb.empty? ? ["*"] : route.verb.split("|")
  verbs.product([pattern.sub(/\(.*\)/, ""), pattern.delete("()")]).each do |verb, path|
    puts "#{verb} #{path} #{file.delete_prefix("#{Dir.pwd}/")}:#{action.name}"
  end
end
