exports.API = "/api/v1";
