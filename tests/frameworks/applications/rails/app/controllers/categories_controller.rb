class CategoriesController < ActionController::Base
  def show; end
end
