function yes = isdeployed()
    yes = true;
end
