class PagesController < ActionController::Base
  def home; end
  def about; end
  def terms; end
  def help; end
  def file; end
  def ping; end
  def hook; end
  def leave; end
end
