class ProfilesController < ActionController::Base
  def show; end
  def edit; end
  def avatar; end
end
