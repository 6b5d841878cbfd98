class Admin::PondsController < ActionController::Base
  def index; end
  def destroy; end
end
