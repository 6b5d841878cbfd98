class Api::V1::DucksController < ActionController::Base
  def index; end
end
