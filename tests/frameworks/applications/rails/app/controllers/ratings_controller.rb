class RatingsController < ActionController::Base
  def create; end
end
