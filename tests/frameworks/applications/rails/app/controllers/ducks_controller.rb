class DucksController < ActionController::Base
  def index; end
  def show; end
end
