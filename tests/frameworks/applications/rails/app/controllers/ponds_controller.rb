class PondsController < ActionController::Base
  def index; end
  def show; end
  def new; end
  def create; end
  def edit; end
  def update; end
  def destroy; end
  def skim; end
  def search; end
  def depth; end
  def report; end
end
