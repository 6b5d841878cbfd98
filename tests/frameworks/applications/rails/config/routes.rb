Rails.application.routes.draw do
  root "pages#home"
  get "about", to: "pages#about"
  get "terms" => "pages#terms"
  get "pages/help"
  get "top(/:days)", to: "pages#home"
  get "files/*path", to: "pages#file"
  match "ping", to: "pages#ping", via: [:get, :post]
  match "hook", to: "pages#hook", via: :all

  concern :rateable do
    resources :ratings, only: :create
  end

  resources :ponds, concerns: :rateable do
    member do
      post :skim
    end
    collection do
      get :search
    end
    get :depth, on: :member
    get :report
    resources :ducks, only: [:index, :show], shallow: true
    resource :pump, only: %i[show update]
  end
  resources :categories, only: :show, param: :slug do
    resources :ducks, only: :index
  end
  resources :birds, controller: "ducks", path: "fowl", except: [:new, :edit, :update, :destroy, :create]
  resource :profile, only: [:show, :edit] do
    get :avatar
  end

  namespace :admin do
    root to: "ponds#index"
    resources :ponds, only: [:index, :destroy]
  end
  namespace :api, path: "svc", defaults: { format: :json } do
    namespace :v1 do
      resources :ducks, only: :index
    end
  end
  scope "/old" do
    get "about", to: "pages#about"
  end
  scope module: "admin" do
    get "dashboard", to: "ponds#index"
  end
  scope path: ":locale" do
    get "home", controller: "pages", action: "home"
  end
  controller :pages do
    get "faq", action: :help
  end
  %w[north south].each do |side|
    get "shore/#{side}", to: "pages#home"
  end
  draw :extra
end
